"""Plain text, Markdown, HTML and SSML as one stream of words, breaks and tags.

`lines` and `inline` cut text that may still be arriving into tokens, and `documents` does so for a whole HTML
page. `elements` says what the tags among them mean, whichever they came from.
"""
