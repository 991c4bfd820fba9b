"""Reading photos and the files that lie beside them."""
