"""word_index.py FILE: indexes a text's words, and passes the index through JSON."""

import collections
import json
import re
import sys

places = collections.defaultdict(list)
with open(sys.argv[1]) as text:
    for number, line in enumerate(text):
        for word in re.findall(r"[a-z]+\d+", line):
            places[word].append({"line": number, "text": line[:20]})
index = json.loads(json.dumps(places))
for word in sorted(index, key=lambda word: (len(index[word]), word))[-20:]:
    print(word, len(index[word]))
