"""What the tests of all three servers share."""
