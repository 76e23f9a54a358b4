"""The benchmark for language models, as tasks for Inspect. This needs the extra `llm`."""
