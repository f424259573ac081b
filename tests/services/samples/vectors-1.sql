-- An index of format 1, as pg_dump wrote it. Never edit this file: add one for each new format.
SELECT pg_catalog.set_config('search_path', '', false);
CREATE SCHEMA course_vectors_1;
CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA public;
CREATE TABLE course_vectors_1.chunks_46b42b4229cd7a39 (
    source text NOT NULL,
    "position" integer NOT NULL,
    title text NOT NULL,
    text text NOT NULL,
    digest text NOT NULL,
    embedding public.vector(5) NOT NULL
);
CREATE TABLE public.course_vector_spaces (
    id integer NOT NULL,
    format integer NOT NULL,
    model text NOT NULL,
    probe real[] NOT NULL
);
CREATE SEQUENCE public.course_vector_spaces_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.course_vector_spaces_id_seq OWNED BY public.course_vector_spaces.id;
ALTER TABLE ONLY public.course_vector_spaces ALTER COLUMN id SET DEFAULT nextval('public.course_vector_spaces_id_seq'::regclass);
INSERT INTO course_vectors_1.chunks_46b42b4229cd7a39 VALUES ('a.md', 0, 'a', 'banana salad', 'f2fd5f44852f1fa6d6d3ed6e7cad94f00d8e47a221b0b0f5ad4c23ffa1a05f6d', '[1,0,0,0,0]');
INSERT INTO course_vectors_1.chunks_46b42b4229cd7a39 VALUES ('o.md', 0, 'o', 'good soup', '2784ad276742a87d91ff6bc19c1b28fc9c24712e6ac2aa38a5d89995feaa296f', '[0,0,0,0.97014254,0.24253564]');
INSERT INTO public.course_vector_spaces VALUES (1, 1, 'letters', '{5,6,3,4,4}');
SELECT pg_catalog.setval('public.course_vector_spaces_id_seq', 1, true);
ALTER TABLE ONLY course_vectors_1.chunks_46b42b4229cd7a39
    ADD CONSTRAINT chunks_46b42b4229cd7a39_pkey PRIMARY KEY (source, "position");
ALTER TABLE ONLY public.course_vector_spaces
    ADD CONSTRAINT course_vector_spaces_pkey PRIMARY KEY (id);
CREATE INDEX chunks_46b42b4229cd7a39_hnsw ON course_vectors_1.chunks_46b42b4229cd7a39 USING hnsw (embedding public.vector_ip_ops);
