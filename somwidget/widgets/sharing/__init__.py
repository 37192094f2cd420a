"""Taking a session away: files, a page, and a picture in the notebook."""
