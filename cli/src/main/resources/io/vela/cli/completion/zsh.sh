_vela() {
  local offers
  _vela_offers "${words[CURRENT]}" "${(@)words[1,CURRENT-1]}"
  if [[ -n $offers ]]; then compadd -- ${=offers}; else _files; fi
}

(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i; }
compdef _vela vela pulsar-admin pulsar-perf
