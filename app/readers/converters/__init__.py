"""Each turns a kind of document into HTML, with `convert(path, encoding)`."""
