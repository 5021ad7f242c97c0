# shellcheck shell=bash
# bash completion for boltguard. The options come from `boltguard help`.
_boltguard() {
  local word=${COMP_LINE:0:COMP_POINT} options form
  word=${word##*[[:space:]]}
  options=$("$1" help 2>/dev/null | grep -o -- '^  --guard-[^ ]*')
  COMPREPLY=()
  case $word in
  --guard-*=*)
    form=$(sed -n "s/^  ${word%%=*}=//p" <<<"$options")
    # A form in capitals is a placeholder, and readline then completes file names.
    [[ $form == *[[:upper:]]* ]] ||
      mapfile -t COMPREPLY < <(compgen -W "${form//[|,]/ }" -- "${word#*=}")
    ;;
  -*)
    mapfile -t COMPREPLY < <(compgen -W "$(grep -o -- '--guard-[^=]*=' <<<"$options")" -- "$word")
    compopt -o nospace 2>/dev/null
    ;;
  *)
    ((COMP_CWORD == 1)) && mapfile -t COMPREPLY < <(
      compgen -W 'verify inspect bisect check explain help version' -- "$word"
      compgen -f -- "$word"
    )
    ;;
  esac
  return 0
}
complete -o default -F _boltguard boltguard
