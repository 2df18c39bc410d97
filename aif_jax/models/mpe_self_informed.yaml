extends: mpe_self
name: mpe_self_informed
about: The agent with a self, given its own last overt action as a further cause of its lapses.

levels:
  mind:
    factors:
      attention: {controls: [mental, overt]}
