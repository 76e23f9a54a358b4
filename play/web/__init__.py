"""The browser table: a local server, and the page in `static/`."""
