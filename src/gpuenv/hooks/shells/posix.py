"""Hooks for sh, bash and zsh."""

from __future__ import annotations

from gpuenv.hooks.hook import Hook, expression, joined
from gpuenv.model.setup import Variable

# Only a number and a checked name reach eval; values never do.
_EACH_NAME = """\
for _gpuenv_name in {names}; do
    _gpuenv_kept="_GPUENV_$((${{CONDA_SHLVL:-0}}))_KEPT_$_gpuenv_name"
    _gpuenv_was="_GPUENV_$((${{CONDA_SHLVL:-0}}))_WAS_$_gpuenv_name"
{body}
done
unset _gpuenv_name _gpuenv_kept _gpuenv_was
"""
_KEEP = r"""    if eval "[ -z \"\${$_gpuenv_kept-}\" ]"; then
        export "$_gpuenv_kept=1"
        eval "[ -z \"\${$_gpuenv_name+set}\" ] || export $_gpuenv_was=\"\$$_gpuenv_name\""
    fi"""
_RESTORE = r"""    if eval "[ -n \"\${$_gpuenv_was+set}\" ]"; then
        eval "export $_gpuenv_name=\"\$$_gpuenv_was\""
    elif eval "[ -n \"\${$_gpuenv_kept-}\" ]"; then
        unset "$_gpuenv_name"
    fi
    unset "$_gpuenv_kept" "$_gpuenv_was"
""".rstrip()


def _quote(text: str) -> str:
    # Not a backslash, which the shell inside Apptainer would keep.
    return "'" + text.replace("'", "'\"'\"'") + "'"


def _assignment(variable: Variable) -> str:
    name, value = variable.name, expression(variable, _quote, '"$CONDA_PREFIX"')
    alone = f"export {name}={value}"
    if variable.mode == "set":
        return f"{alone}\n"
    if variable.mode == "default":
        return f'[ -n "${{{name}-}}" ] || {alone}\n'
    both = joined(variable, value, _quote(variable.separator), f'"${name}"')
    return f'if [ -n "${{{name}-}}" ]; then export {name}={both}; else {alone}; fi\n'


def activate(hook: Hook) -> str:
    keep = _EACH_NAME.format(names=" ".join(hook.names), body=_KEEP)
    changes = "".join(map(_assignment, hook.variables))
    return f'if [ "${{{hook.marker}-}}" != "${{CONDA_PREFIX-}}" ]; then\n{keep}{changes}fi\n'


def deactivate(hook: Hook) -> str:
    return _EACH_NAME.format(names=" ".join(hook.names), body=_RESTORE)
