# The course with PostgreSQL and pgvector. From the checkout:
#   conda env create -f environment.yml && conda activate langgraph-whiteboard && course lab
name: langgraph-whiteboard
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - postgresql=18
  - pgvector=0.8
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[test]
