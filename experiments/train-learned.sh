#!/bin/sh
# The commands that made the weights of `learned`. None takes over half an hour of one core.
# It uses eights-2 for Crazy Eights, last for Last Card, and places with play_on. In matches under
# scoring=penalty it uses penalty, or from four players on own-points. Otherwise it uses family.
set -e
EIGHTS="$(dirname "$0")/../cardsim/migrations/weights/crazy-eights-0.1.json"
LAST="$(dirname "$0")/../cardsim/migrations/weights/last-card-0.1.json"

cardsim train --game crazy-eights --start "$EIGHTS" --games 5500000 --seed 1 --out eights \
    --variant none --variant none --variant none --variant none --variant target=100 \
    --players 2,2,2,3,2,2,2,5,2,2,2 --rival "$EIGHTS" --rival save-the-eight --rival heuristic \
    --rival save-the-eight --rival "$EIGHTS" --rival random
cardsim train --game crazy-eights --start eights/weights.json --games 7000000 --seed 2 --out eights-2 \
    --variant none --variant none --variant none --variant none --variant none --variant none \
    --variant target=100 --players 2,2,2,2,2,3,2,2,2,2,2,5,2,2,2,2,2 --rival "$EIGHTS" \
    --rival save-the-eight --rival "$EIGHTS" --rival heuristic --rival save-the-eight --rival "$EIGHTS"
cardsim train --game last-card --variant random --games 2800000 --seed 1 --out family \
    --players 2,4,2,3,2,4,2,6,2 --rival heuristic --rival save-the-eight --rival heuristic
cardsim train --game last-card --start family/weights.json --games 5000000 --seed 1 --out last \
    --players 2,2,3,2,2,4,2,6 --rival "$LAST" --rival heuristic --rival save-the-eight
cardsim train --game crazy-eights --rule play_on=yes --start family/weights.json --games 1500000 \
    --seed 1 --out places --variant random --variant random --variant random --variant none \
    --players 4,3,4,5,4,2,4,5 --rival heuristic --rival save-the-eight
cardsim train --game uno-official --rule scoring=penalty --rule target=250 --games 1000000 --seed 1 \
    --start family/weights.json --out penalty --variant none --variant target=100 --variant random \
    --variant random --players 4,2,4,3,2,4,2,6 --rival greedy --rival heuristic --rival save-the-eight
cardsim train --game uno-official --rule scoring=penalty --rule target=100 --objective points \
    --games 200000 --seed 2 --start penalty/weights.json --out own-points --variant none \
    --variant none --variant random --players 4,4,2,4,3 --rival heuristic --rival greedy
