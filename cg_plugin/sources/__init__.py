"""The kinds of folder that a tree can be read from. Each kind is one module that implements `Source`."""
