-- A store of version 3, with saved results and a watch that fails. Never change this file.
PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE datasets (name TEXT PRIMARY KEY, last_number INTEGER NOT NULL, versions INTEGER NOT NULL);
INSERT INTO "datasets" VALUES('pets',2,2);
CREATE TABLE documents (id INTEGER PRIMARY KEY, document TEXT NOT NULL);
INSERT INTO "documents" VALUES(1,'{
  "schema": "pixstat/1",
  "channels": [
    "R",
    "G",
    "B"
  ],
  "mean": [
    0.4851919934640523,
    0.5070930918663762,
    0.5029570624546115
  ],
  "std": [
    0.28940035597242725,
    0.2913381095559646,
    0.29200817705639703
  ],
  "min": [
    0.0,
    0.0,
    0.0
  ],
  "max": [
    1.0,
    1.0,
    1.0
  ],
  "mean_of_image_stds": [
    0.28954010211023845,
    0.2913399724973538,
    0.29204422225720167
  ],
  "scale": 255,
  "dtype": "uint8",
  "count": [
    3456,
    3456,
    3456
  ],
  "summary": "6 images: 6 RGB.",
  "input": "images",
  "split": null,
  "images": {
    "used": 6,
    "failed": 0,
    "skipped": 0,
    "kinds": {
      "rgb/uint8": 6
    }
  },
  "inputs": [
    {
      "name": "images",
      "patterns": [
        "*"
      ],
      "channels": [
        "R",
        "G",
        "B"
      ],
      "mean": [
        0.4851919934640523,
        0.5070930918663762,
        0.5029570624546115
      ],
      "std": [
        0.28940035597242725,
        0.2913381095559646,
        0.29200817705639703
      ],
      "min": [
        0.0,
        0.0,
        0.0
      ],
      "max": [
        1.0,
        1.0,
        1.0
      ],
      "mean_of_image_stds": [
        0.28954010211023845,
        0.2913399724973538,
        0.29204422225720167
      ],
      "count": [
        3456,
        3456,
        3456
      ],
      "scale": 255,
      "dtype": "uint8",
      "images": {
        "used": 6,
        "failed": 0
      },
      "dataset": {
        "fingerprint": "xxh3:44ce977f2e867c19b5c833d2c136d86f"
      },
      "splits": {}
    }
  ],
  "problems": [],
  "warnings": [],
  "options": {},
  "dataset": {
    "sources": [
      "data"
    ],
    "fingerprint": "xxh3:44ce977f2e867c19b5c833d2c136d86f"
  },
  "state": {
    "kinds": {
      "rgb/uint8": {
        "images": 6,
        "fingerprint": "xxh3:44ce977f2e867c19b5c833d2c136d86f",
        "count": [
          3456,
          3456,
          3456
        ],
        "sum": [
          "0x1.a1918p+18",
          "0x1.b46acp+18",
          "0x1.b0db8p+18"
        ],
        "m2": [
          "0x1.1f3124a8p+24",
          "0x1.230cff937b425ed097b425ed097cp+24",
          "0x1.246420f17b425ed097b425ed097cp+24"
        ],
        "min": [
          0.0,
          0.0,
          0.0
        ],
        "max": [
          255.0,
          255.0,
          255.0
        ],
        "image_std_sum": [
          "0x1.baff1133a94804p+8",
          "0x1.bdc00a5979524cp+8",
          "0x1.bed3e1877e1154p+8"
        ],
        "image_std_count": [
          6,
          6,
          6
        ]
      }
    },
    "version": 3
  }
}
');
INSERT INTO "documents" VALUES(2,'{
  "schema": "pixstat/1",
  "channels": [
    "R",
    "G",
    "B"
  ],
  "mean": [
    0.382630378540305,
    0.3992749183006536,
    0.3956852532679739
  ],
  "std": [
    0.30802195949138916,
    0.3147078891384373,
    0.3146070496486833
  ],
  "min": [
    0.0,
    0.0,
    0.0
  ],
  "max": [
    1.0,
    1.0,
    1.0
  ],
  "mean_of_image_stds": [
    0.22841215815679694,
    0.22978607847774335,
    0.23026832078207038
  ],
  "scale": 255,
  "dtype": "uint8",
  "count": [
    4608,
    4608,
    4608
  ],
  "summary": "8 images: 8 RGB.",
  "input": "images",
  "split": null,
  "images": {
    "used": 8,
    "failed": 0,
    "skipped": 0,
    "kinds": {
      "rgb/uint8": 8
    }
  },
  "inputs": [
    {
      "name": "images",
      "patterns": [
        "*"
      ],
      "channels": [
        "R",
        "G",
        "B"
      ],
      "mean": [
        0.382630378540305,
        0.3992749183006536,
        0.3956852532679739
      ],
      "std": [
        0.30802195949138916,
        0.3147078891384373,
        0.3146070496486833
      ],
      "min": [
        0.0,
        0.0,
        0.0
      ],
      "max": [
        1.0,
        1.0,
        1.0
      ],
      "mean_of_image_stds": [
        0.22841215815679694,
        0.22978607847774335,
        0.23026832078207038
      ],
      "count": [
        4608,
        4608,
        4608
      ],
      "scale": 255,
      "dtype": "uint8",
      "images": {
        "used": 8,
        "failed": 0
      },
      "dataset": {
        "fingerprint": "xxh3:0d63ad60b2e2884935caee5036e31c74"
      },
      "splits": {}
    }
  ],
  "problems": [],
  "warnings": [],
  "options": {},
  "dataset": {
    "sources": [
      "data"
    ],
    "fingerprint": "xxh3:0d63ad60b2e2884935caee5036e31c74"
  },
  "state": {
    "kinds": {
      "rgb/uint8": {
        "images": 8,
        "fingerprint": "xxh3:0d63ad60b2e2884935caee5036e31c74",
        "count": [
          4608,
          4608,
          4608
        ],
        "sum": [
          "0x1.b7118p+18",
          "0x1.ca2bp+18",
          "0x1.c60c8p+18"
        ],
        "m2": [
          "0x1.b1c966efc71c71c71c71c71c71c7p+24",
          "0x1.c4d29a78p+24",
          "0x1.c48853aep+24"
        ],
        "min": [
          0.0,
          0.0,
          0.0
        ],
        "max": [
          255.0,
          255.0,
          255.0
        ],
        "image_std_sum": [
          "0x1.d1f5f7296c224e8p+8",
          "0x1.d4c37b4bb983a68p+8",
          "0x1.d5bf53edaa3643p+8"
        ],
        "image_std_count": [
          8,
          8,
          8
        ]
      }
    },
    "version": 3
  }
}
');
CREATE TABLE fingerprints (id INTEGER, fingerprint TEXT, choice TEXT NOT NULL, PRIMARY KEY (id, fingerprint))
      WITHOUT ROWID;
INSERT INTO "fingerprints" VALUES(1,'xxh3:44ce977f2e867c19b5c833d2c136d86f','{}
');
INSERT INTO "fingerprints" VALUES(2,'xxh3:0d63ad60b2e2884935caee5036e31c74','{}
');
CREATE TABLE jobs (id TEXT PRIMARY KEY, request TEXT NOT NULL, status TEXT NOT NULL, created_ms INTEGER, ended_ms INTEGER, strikes INTEGER, failure TEXT, message TEXT, images INTEGER, bytes INTEGER, running_ms INTEGER, result TEXT, advice TEXT, counted TEXT, saved_version TEXT, created_version INTEGER);
INSERT INTO "jobs" VALUES('16e060dffb016fd461bd9666','{
  "sources": [
    "data"
  ],
  "options": {},
  "save": "pets"
}
','done',1798758536659,1798758536667,0,'','',6,10920,6,'{
  "schema": "pixstat/1",
  "channels": [
    "R",
    "G",
    "B"
  ],
  "mean": [
    0.4851919934640523,
    0.5070930918663762,
    0.5029570624546115
  ],
  "std": [
    0.28940035597242725,
    0.2913381095559646,
    0.29200817705639703
  ],
  "min": [
    0.0,
    0.0,
    0.0
  ],
  "max": [
    1.0,
    1.0,
    1.0
  ],
  "mean_of_image_stds": [
    0.28954010211023845,
    0.2913399724973538,
    0.29204422225720167
  ],
  "scale": 255,
  "dtype": "uint8",
  "count": [
    3456,
    3456,
    3456
  ],
  "summary": "6 images: 6 RGB.",
  "input": "images",
  "split": null,
  "images": {
    "used": 6,
    "failed": 0,
    "skipped": 0,
    "kinds": {
      "rgb/uint8": 6
    }
  },
  "inputs": [
    {
      "name": "images",
      "patterns": [
        "*"
      ],
      "channels": [
        "R",
        "G",
        "B"
      ],
      "mean": [
        0.4851919934640523,
        0.5070930918663762,
        0.5029570624546115
      ],
      "std": [
        0.28940035597242725,
        0.2913381095559646,
        0.29200817705639703
      ],
      "min": [
        0.0,
        0.0,
        0.0
      ],
      "max": [
        1.0,
        1.0,
        1.0
      ],
      "mean_of_image_stds": [
        0.28954010211023845,
        0.2913399724973538,
        0.29204422225720167
      ],
      "count": [
        3456,
        3456,
        3456
      ],
      "scale": 255,
      "dtype": "uint8",
      "images": {
        "used": 6,
        "failed": 0
      },
      "dataset": {
        "fingerprint": "xxh3:44ce977f2e867c19b5c833d2c136d86f"
      },
      "splits": {}
    }
  ],
  "problems": [],
  "warnings": [],
  "options": {},
  "dataset": {
    "sources": [
      "data"
    ],
    "fingerprint": "xxh3:44ce977f2e867c19b5c833d2c136d86f"
  },
  "state": {
    "kinds": {
      "rgb/uint8": {
        "images": 6,
        "fingerprint": "xxh3:44ce977f2e867c19b5c833d2c136d86f",
        "count": [
          3456,
          3456,
          3456
        ],
        "sum": [
          "0x1.a1918p+18",
          "0x1.b46acp+18",
          "0x1.b0db8p+18"
        ],
        "m2": [
          "0x1.1f3124a8p+24",
          "0x1.230cff937b425ed097b425ed097cp+24",
          "0x1.246420f17b425ed097b425ed097cp+24"
        ],
        "min": [
          0.0,
          0.0,
          0.0
        ],
        "max": [
          255.0,
          255.0,
          255.0
        ],
        "image_std_sum": [
          "0x1.baff1133a94804p+8",
          "0x1.bdc00a5979524cp+8",
          "0x1.bed3e1877e1154p+8"
        ],
        "image_std_count": [
          6,
          6,
          6
        ]
      }
    },
    "version": 3
  }
}
','','6 images','1',1);
CREATE TABLE manifests (id TEXT, format TEXT, number INTEGER, piece BLOB, PRIMARY KEY (id, format, number));
CREATE TABLE versions (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, version TEXT NOT NULL,
      saved_ms INTEGER NOT NULL, identity TEXT NOT NULL, numbers TEXT NOT NULL, UNIQUE (name, version));
INSERT INTO "versions" VALUES(1,'pets','1',1798758536665,'xxh3:e0de4b08db1e2d9490cb270eade37d15','{"fingerprint":"xxh3:44ce977f2e867c19b5c833d2c136d86f","images":6,"channels":["R","G","B"],"count":[3456,3456,3456],"mean":[0.4851919934640523,0.5070930918663762,0.5029570624546115],"std":[0.28940035597242725,0.2913381095559646,0.29200817705639703],"split":null,"inputs":[{"name":"images","images":6,"channels":["R","G","B"],"count":[3456,3456,3456],"mean":[0.4851919934640523,0.5070930918663762,0.5029570624546115],"std":[0.28940035597242725,0.2913381095559646,0.29200817705639703]}],"counted":"6 images"}');
INSERT INTO "versions" VALUES(2,'pets','2',1798758536696,'xxh3:d395c50225d73b46a456930930c3b88f','{"fingerprint":"xxh3:0d63ad60b2e2884935caee5036e31c74","images":8,"channels":["R","G","B"],"count":[4608,4608,4608],"mean":[0.382630378540305,0.3992749183006536,0.3956852532679739],"std":[0.30802195949138916,0.3147078891384373,0.3146070496486833],"split":null,"inputs":[{"name":"images","images":8,"channels":["R","G","B"],"count":[4608,4608,4608],"mean":[0.382630378540305,0.3992749183006536,0.3956852532679739],"std":[0.30802195949138916,0.3147078891384373,0.3146070496486833]}],"counted":"8 images"}');
CREATE TABLE watch_data (name TEXT, kind TEXT, data BLOB NOT NULL, PRIMARY KEY (name, kind));
INSERT INTO "watch_data" VALUES('pets','baseline',X'7B0A202022736368656D61223A2022706978737461742F31222C0A2020226368616E6E656C73223A205B0A202020202252222C0A202020202247222C0A202020202242220A20205D2C0A2020226D65616E223A205B0A20202020302E343835313931393933343634303532332C0A20202020302E353037303933303931383636333736322C0A20202020302E353032393537303632343534363131350A20205D2C0A202022737464223A205B0A20202020302E32383934303033353539373234323732352C0A20202020302E323931333338313039353535393634362C0A20202020302E32393230303831373730353633393730330A20205D2C0A2020226D696E223A205B0A20202020302E302C0A20202020302E302C0A20202020302E300A20205D2C0A2020226D6178223A205B0A20202020312E302C0A20202020312E302C0A20202020312E300A20205D2C0A2020226D65616E5F6F665F696D6167655F73746473223A205B0A20202020302E32383935343031303231313032333834352C0A20202020302E323931333339393732343937333533382C0A20202020302E32393230343432323232353732303136370A20205D2C0A2020227363616C65223A203235352C0A2020226474797065223A202275696E7438222C0A202022636F756E74223A205B0A20202020333435362C0A20202020333435362C0A20202020333435360A20205D2C0A20202273756D6D617279223A20223620696D616765733A2036205247422E222C0A202022696E707574223A2022696D61676573222C0A20202273706C6974223A206E756C6C2C0A202022696D61676573223A207B0A202020202275736564223A20362C0A20202020226661696C6564223A20302C0A2020202022736B6970706564223A20302C0A20202020226B696E6473223A207B0A202020202020227267622F75696E7438223A20360A202020207D0A20207D2C0A202022696E70757473223A205B0A202020207B0A202020202020226E616D65223A2022696D61676573222C0A202020202020227061747465726E73223A205B0A2020202020202020222A220A2020202020205D2C0A202020202020226368616E6E656C73223A205B0A20202020202020202252222C0A20202020202020202247222C0A20202020202020202242220A2020202020205D2C0A202020202020226D65616E223A205B0A2020202020202020302E343835313931393933343634303532332C0A2020202020202020302E353037303933303931383636333736322C0A2020202020202020302E353032393537303632343534363131350A2020202020205D2C0A20202020202022737464223A205B0A2020202020202020302E32383934303033353539373234323732352C0A2020202020202020302E323931333338313039353535393634362C0A2020202020202020302E32393230303831373730353633393730330A2020202020205D2C0A202020202020226D696E223A205B0A2020202020202020302E302C0A2020202020202020302E302C0A2020202020202020302E300A2020202020205D2C0A202020202020226D6178223A205B0A2020202020202020312E302C0A2020202020202020312E302C0A2020202020202020312E300A2020202020205D2C0A202020202020226D65616E5F6F665F696D6167655F73746473223A205B0A2020202020202020302E32383935343031303231313032333834352C0A2020202020202020302E323931333339393732343937333533382C0A2020202020202020302E32393230343432323232353732303136370A2020202020205D2C0A20202020202022636F756E74223A205B0A2020202020202020333435362C0A2020202020202020333435362C0A2020202020202020333435360A2020202020205D2C0A202020202020227363616C65223A203235352C0A202020202020226474797065223A202275696E7438222C0A20202020202022696D61676573223A207B0A20202020202020202275736564223A20362C0A2020202020202020226661696C6564223A20300A2020202020207D2C0A2020202020202264617461736574223A207B0A20202020202020202266696E6765727072696E74223A2022787868333A3434636539373766326538363763313962356338333364326331333664383666220A2020202020207D2C0A2020202020202273706C697473223A207B7D0A202020207D0A20205D2C0A20202270726F626C656D73223A205B5D2C0A2020227761726E696E6773223A205B5D2C0A2020226F7074696F6E73223A207B7D2C0A20202264617461736574223A207B0A2020202022736F7572636573223A205B0A2020202020202264617461220A202020205D2C0A202020202266696E6765727072696E74223A2022787868333A3434636539373766326538363763313962356338333364326331333664383666220A20207D2C0A2020227374617465223A207B0A20202020226B696E6473223A207B0A202020202020227267622F75696E7438223A207B0A202020202020202022696D61676573223A20362C0A20202020202020202266696E6765727072696E74223A2022787868333A3434636539373766326538363763313962356338333364326331333664383666222C0A202020202020202022636F756E74223A205B0A20202020202020202020333435362C0A20202020202020202020333435362C0A20202020202020202020333435360A20202020202020205D2C0A20202020202020202273756D223A205B0A20202020202020202020223078312E6131393138702B3138222C0A20202020202020202020223078312E6234366163702B3138222C0A20202020202020202020223078312E6230646238702B3138220A20202020202020205D2C0A2020202020202020226D32223A205B0A20202020202020202020223078312E3166333132346138702B3234222C0A20202020202020202020223078312E32333063666639333762343235656430393762343235656430393763702B3234222C0A20202020202020202020223078312E32343634323066313762343235656430393762343235656430393763702B3234220A20202020202020205D2C0A2020202020202020226D696E223A205B0A20202020202020202020302E302C0A20202020202020202020302E302C0A20202020202020202020302E300A20202020202020205D2C0A2020202020202020226D6178223A205B0A202020202020202020203235352E302C0A202020202020202020203235352E302C0A202020202020202020203235352E300A20202020202020205D2C0A202020202020202022696D6167655F7374645F73756D223A205B0A20202020202020202020223078312E6261666631313333613934383034702B38222C0A20202020202020202020223078312E6264633030613539373935323463702B38222C0A20202020202020202020223078312E6265643365313837376531313534702B38220A20202020202020205D2C0A202020202020202022696D6167655F7374645F636F756E74223A205B0A20202020202020202020362C0A20202020202020202020362C0A20202020202020202020360A20202020202020205D0A2020202020207D0A202020207D2C0A202020202276657273696F6E223A20330A20207D0A7D0A');
INSERT INTO "watch_data" VALUES('pets','seen',X'006954B4B905664C00A7C54167CFB07401807857C13C579100DC72D28AC83C9B005B4F0E81FA8BA200349E101EFD5CBE01C3331EBC7DABEE005BBCD9879E8BF8');
CREATE TABLE watches (name TEXT PRIMARY KEY, watch TEXT NOT NULL);
INSERT INTO "watches" VALUES('pets','{
  "request": "{\n  \"sources\": [\n    \"data\"\n  ],\n  \"options\": {}\n}\n",
  "interval": 3600,
  "gates": {
    "max_shift": 1
  },
  "baseline": "pets@1",
  "checked_ms": 1798758536698,
  "succeeded_ms": 1798758536698,
  "strikes": 0,
  "version": "2",
  "damaged": 0,
  "whole": {
    "channels": [
      "R",
      "G",
      "B"
    ],
    "shift": [
      -0.3543935341030433,
      -0.3700791967451524,
      -0.3673589221644284
    ],
    "std_ratio": [
      1.0643454755139834,
      1.0802153196438704,
      1.0773912320541683
    ],
    "warnings": [],
    "images": [
      6,
      8
    ],
    "ok": true,
    "failed": []
  },
  "new": {
    "channels": [
      "R",
      "G",
      "B"
    ],
    "shift": [
      -1.4175741364121732,
      -1.4803167869806095,
      -1.469435688657714
    ],
    "std_ratio": [
      0.15552440586547842,
      0.15478115134211823,
      0.15380681162765775
    ],
    "warnings": [],
    "images": [
      6,
      2
    ],
    "ok": false,
    "failed": [
      {
        "gate": "max_shift",
        "message": "the shift is greater than 1 in R, G, B"
      }
    ],
    "undecided": false,
    "files": [
      "a/10.png",
      "a/11.png"
    ],
    "failed_batches": 1
  }
}
');
CREATE TRIGGER expire_manifests AFTER DELETE ON jobs BEGIN DELETE FROM manifests WHERE id = old.id; END;
CREATE INDEX versions_in_order ON versions (name, id);
CREATE INDEX fingerprints_by_value ON fingerprints (fingerprint);
CREATE TRIGGER delete_version AFTER DELETE ON versions BEGIN
      DELETE FROM documents WHERE id = old.id;
      DELETE FROM fingerprints WHERE id = old.id;
      UPDATE datasets SET versions = versions - 1 WHERE name = old.name;
    END;
CREATE TRIGGER delete_watch AFTER DELETE ON watches BEGIN DELETE FROM watch_data WHERE name = old.name; END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('versions',2);
COMMIT;
