"""What layout models and OrderNet are trained on."""
