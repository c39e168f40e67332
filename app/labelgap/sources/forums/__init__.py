"""Forums: the posts of a page, and the links that lead from a list of threads to all of them."""
