"""What figures are drawn with: the canvas and its style, colours, cells and labels."""
