"""Train the second reader: a large teacher on the labels, and from it the small student that ships."""
