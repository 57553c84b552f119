"""One module for each kind of document, and for the parts that they share."""
