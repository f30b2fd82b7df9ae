# Where jaq's library lacks one of jq's functions, or gives another result.

def infinite: 1e1000 + 0;
def nan: infinite - infinite;
def isnan: isnumber and . != .;
def isinfinite: . == infinite or . == -infinite;
def isfinite: isnumber and (isinfinite | not);
def isnormal: isfinite and . != 0 and (isnan | not);

# From the last path to the first, so that no deletion shifts the index of another.
def delpaths($paths):
  def absolute($root): reduce .[] as $step ([];
    . as $above | . + [$step | if isnumber and . < 0 then . + ($root | getpath($above) | length) | if . < 0 then infinite end end]);
  . as $root
  | reduce ($paths | map(absolute($root)) | unique | reverse[]) as $path (.;
      if $path == [] then null else getpath($path) |= empty end);
def del(f): delpaths([path(f)]);
def pick(f): . as $root | reduce path(f) as $path (null; setpath($path; $root | getpath($path)));
def leaf_paths: paths(scalars);

def from_entries: reduce .[] as $entry ({};
  .[$entry | .key // .k // .name // .Name // .Key // .K | tostring]
    = ($entry | if has("value") then .value elif has("v") then .v else .Value end));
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

def join($glue): reduce (.[] | if . == null then "" elif isarray or isobject then error("cannot join \(type)s") else tostring end) as $text
  (null; if . == null then $text else . + $glue + $text end) // "";
def tonumber: if isnumber then . else (try fromjson catch null | numbers) // error("cannot read \(tojson) as a number") end;
def toboolean: if isboolean then . elif . == "true" then true elif . == "false" then false else error("cannot read \(tojson) as a boolean") end;

def @json: tojson;
def @csv: map(if isstring then "\"" + (split("\"") | join("\"\"")) + "\"" end) | join(",");
def @tsv: map(if isstring then gsub("\\\\"; "\\\\") | gsub("\t"; "\\t") | gsub("\r"; "\\r") | gsub("\n"; "\\n") end) | join("\t");

# These are yq's.
def env($name): strenv($name) | fromyaml;
def to_yaml: toyaml;
def from_yaml: fromyaml;
