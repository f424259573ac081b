import numpy as np
import pytest

from course_lib.models.fake import WordEmbeddings


def similarity(first, second):
    return np.dot(*WordEmbeddings().embed_documents([first, second]))


def test_texts_that_share_words_are_near():
    query = "How do I prune roses?"
    assert similarity(query, "Pruning a rose") == pytest.approx(1)
    assert 0.3 < similarity(query, "Roses need sun") < 0.6
    assert abs(similarity(query, "How do I change a tyre?")) < 0.2


def test_case_and_accents_do_not_matter():
    assert similarity("CAFÉ", "cafe") == pytest.approx(1)


@pytest.mark.parametrize("text", ["", "?!", "the of and", "茶", "word " * 5000])
def test_every_text_has_a_unit_vector_that_hnsw_can_index(text):
    vector = WordEmbeddings().embed_query(text)
    assert np.linalg.norm(vector) == pytest.approx(1)
    assert len(vector) <= 2000


def test_a_text_without_words_is_near_nothing():
    assert similarity("", "Roses need sun") == 0


def test_stored_indexes_still_match():
    """If this fails, the vectors have changed: give `WordEmbeddings.model` a new name."""
    embeddings = WordEmbeddings()
    assert embeddings.model == "fake-words-1"
    assert np.flatnonzero(embeddings.embed_query("Roses")).tolist() == [303, 392, 450, 600]
