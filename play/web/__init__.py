"""The browser front end: a local server, and the page in `static/`."""
