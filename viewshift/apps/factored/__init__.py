"""One picture's room and objects in 3D, after Factored3D."""
