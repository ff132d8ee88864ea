# Sets $offers to what may complete the word $1, after the program $2 and the words from $3 on.
_vela_offers() {
  local current=$1 at=vela awaited='' word next='' flags='' valued=''
  if [[ ${2##*/} == pulsar-* ]]; then at="vela ${2##*-}"; fi
  shift 2
  _vela_table "$at"
  for word in "$@"; do
    if [[ -n $awaited ]]; then
      awaited=
    elif [[ " $valued " == *" $word "* ]]; then
      awaited=$word
    elif [[ " $next " == *" $word "* ]]; then
      at="$at $word" next=
      _vela_table "$at"
    fi
  done
  if [[ -n $awaited ]]; then
    next=
    _vela_table "$at $awaited"
    offers=$next
  elif [[ $current == -* ]]; then
    offers=$flags
  else
    offers=$next
  fi
}
