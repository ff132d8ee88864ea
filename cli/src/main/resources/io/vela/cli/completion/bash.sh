_vela() {
  local offers offer typed current=''
  # COMP_WORDS is also cut at each colon and equals sign, and so takes a URL for three words.
  local line=${COMP_LINE:0:COMP_POINT} IFS=$' \t\n'
  read -r -a typed <<<"$line"
  if [[ $line != *[[:space:]] ]]; then
    current=${typed[${#typed[@]} - 1]}
    unset "typed[${#typed[@]} - 1]"
  fi
  _vela_offers "$current" "${typed[@]}"
  COMPREPLY=()
  for offer in $offers; do
    if [[ $offer == "$current"* ]]; then COMPREPLY+=("$offer"); fi
  done
}

complete -o default -F _vela vela pulsar-admin pulsar-perf
