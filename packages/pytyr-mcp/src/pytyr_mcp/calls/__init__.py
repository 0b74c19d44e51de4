"""What tools share on the server's side: arguments, input files, run folders and replies."""
