empty: [ ]
pairs: {a: , b: 1,"c":2}
nested: [[1,2] , {k: v}, key: value]
long: [aaaaaaaaaaaaaaaaaaaa, bbbbbbbbbbbbbbbbbbbb, cccccccccccccccccccc, ddddddddd]
longer: [aaaaaaaaaaaaaaaaaaaaaaaaa, bbbbbbbbbbbbbbbbbbbbbbbbb, {c: cccccccccccccccccccccccc}]
marked: [aaaaaaaaaaaaaaaaaaaaaaaaa, bbbbbbbbbbbbbbbbbbbbbbbbb, ccccccccccccccccccccccccc] # kpt-set: ${list}
lines:
    - {
        a: 1,

        b: 2
    }
