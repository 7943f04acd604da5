"""The neural network behind `learned` and `search`: its inputs, its layers and its weights file.

Training it is the job of `cardsim.training`.
"""
