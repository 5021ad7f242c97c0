#compdef boltguard
# The options come from `boltguard help`.

local line name form
local -a specs
for line in ${(M)${(f)"$(_call_program options $words[1] help 2>/dev/null)"}:#  --guard-*}; do
  name=${${line##  }%%=*}
  form=${line#*=}
  if [[ $form == *[[:upper:]]* ]]; then
    specs+=("$name=-:${(L)form}:_files")
  else
    specs+=("$name=-:value:(${form//[|,]/ })")
  fi
done

_arguments $specs \
  '1: :{_alternative "commands:command:(verify inspect bisect check explain help version)" "files:binary:_files"}' \
  '*:file:_files'
