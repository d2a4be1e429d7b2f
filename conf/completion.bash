# Bash completion for spoold and spoolctl. Flags, solvers and options come from the programs
# themselves, so they cannot fall out of step.

# Offers those lines of standard input that start with the word being typed. They are only ever
# compared: compgen -W would expand them, and anybody may have named a file.
_spoold_offer() {
    local line
    while IFS= read -r line; do
        [[ $line != "$cur"* ]] || COMPREPLY+=("$line")
    done
}

# Prints what follows the flag $1 on the command line, or else $2.
_spoold_value_of() {
    local i value=${2-}
    for ((i = 1; i + 1 < cword; i++)); do
        [[ ${words[i]} != "$1" ]] || value=${words[i + 1]}
        [[ ${words[i]} != "$1="* ]] || value=${words[i]#*=}
    done
    printf '%s' "${value/#\~/$HOME}"
}

_spoold_solvers() {
    local config plugins
    config=$(_spoold_value_of --config)
    plugins=$(_spoold_value_of --plugins)
    "$program" solvers ${config:+--config "$config"} ${plugins:+--plugins "$plugins"} "$@" \
        2>/dev/null
}

_spoold_options() {
    local solver
    solver=$(_spoold_value_of --solver)
    [[ -z $solver ]] || _spoold_solvers "$solver" | sed -n 's/^  \([a-z0-9_-]*\) = .*/\1=/p'
    printf '%s=\n' timeout memory max_input max_output
}

_spoold_queues() {
    find "$(_spoold_value_of --spool "${SPOOLD_SPOOL:-/var/spool/spoold}")/done" \
        -mindepth 1 -maxdepth 1 -type d -printf '%f\n' 2>/dev/null
}

_spoold_flags() {
    "$program" "$@" --help 2>/dev/null | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p'
}

_spoold() {
    # shellcheck disable=SC2034 # _init_completion sets them all.
    local cur prev words cword split program=${1/#\~/$HOME} command=()
    _init_completion -s || return
    [[ $program != *spoolctl ]] || ((cword == 1)) || command=("${words[1]}")

    case $prev:$cur in
    --config:*) _filedir ;;
    --spool:* | --plugins:* | --output:*) _filedir -d ;;
    --solver:* | solvers:[!-]* | solvers:) _spoold_offer < <(_spoold_solvers | cut -d ' ' -f 1) ;;
    --seed:* | --size:* | --timeout:* | --since:*) ;;
    --queue:*) _spoold_offer < <(_spoold_queues) ;;
    -o:* | --option:*)
        _spoold_offer < <(_spoold_options)
        compopt -o nospace 2>/dev/null
        ;;
    *:-*) _spoold_offer < <(_spoold_flags "${command[@]}") ;;
    *)
        case ${program##*/}:${command[*]} in
        spoolctl:) _spoold_offer < <("$program" --help | sed -n 's/^  \([a-z][a-z]*\)  .*/\1/p') ;;
        spoolctl:pause | spoolctl:resume) _spoold_offer < <(_spoold_queues) ;;
        spoolctl:generate) _spoold_offer < <(_spoold_solvers | cut -d ' ' -f 1) ;;
        spoolctl:solve | spoolctl:check | spoolctl:submit) _filedir ;;
        *) _spoold_offer < <(_spoold_flags "${command[@]}") ;;
        esac
        ;;
    esac
}

complete -F _spoold spoold spoolctl
