"""A face as measurements with confidences, and its recovery from them."""
