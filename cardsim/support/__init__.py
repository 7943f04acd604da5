"""What any program needs: errors, files, HTML and progress bars.

Nothing here knows about cards.
"""
