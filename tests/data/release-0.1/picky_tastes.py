FAVOURITE_SUIT = "hearts"
