# A fair coin, with measures that are known functions of the parameters.
name: toy
parameters:
  x: {default: 0.5, min: 0}
  y: {default: 0.25, min: 0}
  z: {default: 2 * x}
  noise: {default: 0.1, min: 0}
levels:
  only:
    factors:
      coin: {states: [heads, tails], B: "flip(0.5, 0.5)"}
    modalities:
      seen: {outcomes: [heads, tails], A: channel(0.8)}
    horizon: 0
measures:
  radius: sqrt(x * x + y * y) + noise * (true.coin.heads - 0.5)
  mixture: x + 2 * y + 0 * z
  heads: true.coin.heads
  wait: {value: true.coin.tails, per: true.coin.heads and step % 8 == 0, unit: steps}
regimes:
  - {name: inner, when: radius < 0.5}
  - {name: ring, when: radius < 0.8}
  - {name: outer}
