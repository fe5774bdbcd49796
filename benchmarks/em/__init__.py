"""Problems and contenders for the cost of EM in time and memory."""
