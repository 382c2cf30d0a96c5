# An aluminium bracket that holds a NEMA 17 motor upright on a table, with its shaft along X.
# The motor's face is at x = 0, and its axis is 30 mm above the table.
requirements:
  - {check: inside, name: envelope, gate: true, region: {box: {low: [-50, -30, 0], high: [8, 30, 55]}}}
  - {check: keep_out, name: motor body, gate: true, region: {box: {low: [-50, -21.5, 8.5], high: [0, 21.5, 51.5]}}}
  - {check: keep_out, name: motor boss, region: {cylinder: {start: [0, 0, 30], end: [20, 0, 30], diameter: 23}}}
  - check: holes
    name: motor bolts
    diameter: 3.4
    count: 4
    axis: [1, 0, 0]
    through: true
    at: [[0, 15.5, 45.5], [0, -15.5, 45.5], [0, 15.5, 14.5], [0, -15.5, 14.5]]
    weight: 2
  - check: holes
    name: table bolts
    diameter: 5.5
    count: 4
    axis: [0, 0, 1]
    through: true
    at: [[-12, 15, 0], [-12, -15, 0], [-40, 15, 0], [-40, -15, 0]]
    weight: 2
  - {check: filled, name: corner, region: {box: {low: [-3, -20, 0], high: [3, 20, 3]}}}
  - {check: filled, name: motor seat, region: {box: {low: [0, -12, 43], high: [3, 12, 48]}}}
  - {check: wall, min: 3}
  - {check: symmetric, plane: XZ}
  - {check: mass, density: 2.7, value: {max: 60}, gate: true}
