import json
from pathlib import Path

import cardsim

TASTES = json.loads(Path(__file__).with_name("tastes.json").read_text())


@cardsim.agent
def bot(view):
    return max(view.playable, key=lambda card: TASTES.get(card.face, 0))
