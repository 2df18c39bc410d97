from .replay import replay_published as replay_published
