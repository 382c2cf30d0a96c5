# A steel lever that pivots at the origin, with a pin 50 mm along X and another 30 mm along Y.
requirements:
  - {check: size, z: 6}
  - {check: holes, name: pivot, diameter: 10, tolerance: 0.02, count: 1, through: true, at: [[0, 0, 0]], axis: [0, 0, 1]}
  - {check: holes, name: pins, diameter: 5, count: 2, through: true, at: [[50, 0, 0], [0, 30, 0]], axis: [0, 0, 1]}
  - {check: keep_out, name: neighbouring shaft, gate: true, region: {cylinder: {start: [36, 30, -20], end: [36, 30, 20], diameter: 20}}}
  - {check: filled, name: long arm, region: {box: {low: [6, -3, 0], high: [46, 3, 6]}}}
  - {check: filled, name: short arm, region: {box: {low: [-3, 6, 0], high: [3, 26, 6]}}}
  - {check: wall, min: 3}
  - {check: symmetric, plane: XY}
  - {check: mass, density: 7.85, value: {max: 55}, gate: true}
