"""The kinds of folder that a tree can be read from. Each is one module that follows the `Source` protocol."""
