"""The networks' accuracy and speed, beside Keras and NeuralForecast."""
