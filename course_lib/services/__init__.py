"""What the graphs talk to: retrieval, storage, web search, and the sample data."""
