# Where jaq's library lacks one of jq's functions, or gives another result.

def infinite: 1e1000 + 0;
def nan: infinite - infinite;
def isnan: isnumber and . != .;
def isinfinite: . == infinite or . == -infinite;
def isfinite: isnumber and (isinfinite | not);
def isnormal: isfinite and . != 0 and (isnan | not);

# So that each new item gets the comments of the one that it was made from.
def map(f): . as $old | [.[] | f] | mapped_from($old);

def del(f): delpaths([path(f)]);
def pick(f):
  . as $root | reduce path(f) as $path (null; setpath($path; $root | getpath($path)));
def leaf_paths: paths(scalars);

# What assignments are turned into.
def modify(paths; update): update_paths([path(paths)]; update);
def map_values(f): modify(.[]; f);

def from_entries:
  def key: .key // .k // .name // .Name // .Key // .K // error("\(tojson) has no key");
  def value: if has("value") then .value elif has("v") then .v else .Value end;
  reduce .[] as $entry ({}; .[$entry | key | tostring] = ($entry | value));
def with_entries(f): to_entries | map(f) | from_entries;

def IN(candidates): any(candidates == .; .);
def IN(source; candidates): any(source == candidates; .);
def INDEX(rows; key): reduce rows as $row ({}; .[$row | key | tostring] = $row);
def INDEX(key): INDEX(.[]; key);
def in(whole): . as $key | whole | has($key);
def inside(whole): . as $part | whole | contains($part);
def index($part): indices($part)[0];
def rindex($part): indices($part)[-1];
def transpose: [range(map(length) | max // 0) as $column | map(.[$column])];

def join($glue):
  def text: if . == null then "" elif . >= [] then error("cannot join \(type)s") else tostring end;
  reduce (.[] | text) as $text (null; if . == null then $text else . + $glue + $text end) // "";
def trimstr($part): ltrimstr($part) | rtrimstr($part);
def toboolean:
  if . == true or . == "true" then true
  elif . == false or . == "false" then false
  else error("cannot read \(tojson) as a boolean") end;

def match($regex; $flags): split_matches($regex; $flags)[] | objects;
def match($regex): if $regex | isarray then match($regex[0]; $regex[1]) else match($regex; null) end;
def test($regex; $flags): isempty(match($regex; $flags)) | not;
def test($regex): isempty(match($regex)) | not;
def named_groups: reduce (.captures[] | select(.name)) as $it ({}; .[$it.name] = $it.string);
def capture($regex; $flags): match($regex; $flags) | named_groups;
def capture($regex): match($regex) | named_groups;
def scan($regex; $flags):
  match($regex; "g" + $flags) | if .captures == [] then .string else [.captures[].string] end;
def scan($regex): scan($regex; null);
def splits($regex; $flags): split_matches($regex; "g" + $flags)[] | strings;
def splits($regex): splits($regex; null);
def split($regex; $flags): [splits($regex; $flags)];
# There is one result for each of the replacement's.
def sub($regex; replacement; $flags):
  [split_matches($regex; $flags)[] | if isobject then [named_groups | replacement] end] as $pieces
  | ([$pieces[] | arrays | length] | max // 0) as $count
  | if $count == 0 then .
    else range($count) as $at | reduce $pieces[] as $it (""; . + ($it | if isarray then .[$at] end))
    end;
def sub($regex; replacement): sub($regex; replacement; null);
def gsub($regex; replacement; $flags): sub($regex; replacement; "g" + $flags);
def gsub($regex; replacement): sub($regex; replacement; "g");

def @json: tojson;
def @base64d: tostring | . + ["", "", "==", "="][length % 4] | decode_base64;
def @csv: map(if isstring then "\"" + (split("\"") | join("\"\"")) + "\"" end) | join(",");
def @tsv:
  def escaped: gsub("\\\\"; "\\\\") | gsub("\t"; "\\t") | gsub("\r"; "\\r") | gsub("\n"; "\\n");
  map(if isstring then escaped end) | join("\t");

# These are yq's.
def env($name):
  strenv($name)
  | if trim | . == "" or startswith("#") then error("the variable \($name) has no value") end
  | fromyaml;
def to_yaml: toyaml;
def from_yaml: fromyaml;
