"""One file or folder for each tool. `table` lists them."""
