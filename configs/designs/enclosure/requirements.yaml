# An open PLA tray for a 60 x 40 mm circuit board, which sits on posts 6 mm above the bed.
requirements:
  - {check: size, x: {max: 84}, y: {max: 84}, z: 22}
  - {check: keep_out, name: board, gate: true, region: {box: {low: [-30, -20, 6], high: [30, 20, 40]}}}
  - {check: keep_out, name: solder side, region: {box: {low: [-21, -20, 3], high: [21, 20, 6]}}}
  - {check: keep_out, name: USB plug, region: {box: {low: [30, -6, 7], high: [60, 6, 13]}}}
  - {check: filled, name: floor, gate: true, region: {box: {low: [-30, -20, 0], high: [30, 20, 1.5]}}}
  - check: holes
    name: screw posts
    diameter: 2.5
    count: 4
    axis: [0, 0, 1]
    through: false
    depth: 4
    at: [[26, 16, 0], [26, -16, 0], [-26, 16, 0], [-26, -16, 0]]
    weight: 2
  # Walls all round put the centre of mass high, and in the middle. So do pillars: this only hints at walls.
  - {check: center_of_mass, x: {min: -1, max: 1}, y: 0, z: {min: 6}}
  - {check: wall, min: 1.6}
  - {check: overhang, max: 45}
  - {check: mass, density: 1.24, value: {max: 30}}
