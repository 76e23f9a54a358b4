"""Results as terminal tables, pages, Markdown and files."""
