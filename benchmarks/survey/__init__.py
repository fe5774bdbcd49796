"""Times odd shapes on every path, to find the slowest."""
