# Gives early notice when a LangGraph release changes something that the whiteboard listens to.
name: Latest LangGraph

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  contracts:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: bash .ci/install
      - run: bash .ci/langgraph-range latest
