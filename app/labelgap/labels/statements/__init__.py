"""What each sentence of a label says about which effect."""
