"""Rules as strangers write them, and the C++ of an expert. Their spelling is what is measured."""
