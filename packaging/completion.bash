# shellcheck shell=bash
# Commands and options are read from --help, so they are always those of the installed program.
_tensorscope() {
    local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local commands command=() help offers=
    commands=$("$program" --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z-]\+\).*/\1/p')
    if ((COMP_CWORD > 1)) && grep -qxF -- "${COMP_WORDS[1]}" <<<"$commands"; then
        command=("${COMP_WORDS[1]}")
    fi
    help=$("$program" "${command[@]}" --help)
    if [[ $previous =~ ^--[a-z-]+$ ]]; then
        offers=$(sed -n "s/^  $previous [^ ]*{\([^}]*\)}.*/\1/p" <<<"$help" | tr , ' ')
    fi
    if [[ -z $offers && $word == -* ]]; then
        offers=$(sed -n 's/^  \(-[^ ]*\).*/\1/p' <<<"$help" | tr , ' ')
    elif ((COMP_CWORD == 1)); then
        offers=$commands
    fi
    mapfile -t COMPREPLY < <(compgen -W "$offers" -- "$word")
}
complete -o default -F _tensorscope tensorscope
