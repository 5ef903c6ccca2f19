{# Makes the dimension if it is not there, and loads the model's rows into it. It never drops the table, so
   --full-refresh loses no history. The variable scdtui_load_time, if it is set, stands in for the clock. #}
{% materialization @@name@@, adapter='@@adapter@@' %}

{% set existing = load_cached_relation(this) %}
{% set dimension = this.incorporate(type='table') %}
{% set load_time = var('scdtui_load_time', none) %}
{% set load_time = load_time and modules.datetime.datetime.fromisoformat(load_time | string).isoformat(' ') %}
{% if existing is not none and existing.is_view %}
    {% do exceptions.raise_compiler_error(this ~ ' is a view, and a dimension is a table. Drop the view first.') %}
{% endif %}

{{ run_hooks(pre_hooks, inside_transaction=false) }}
{% call statement('begin') %}SELECT 1{% endcall %}
{{ run_hooks(pre_hooks, inside_transaction=true) }}
{# The load has a transaction of its own. #}
{% do adapter.commit() %}

{% if existing is none %}
@@create@@
{% endif %}

@@load@@

{% call statement('begin') %}SELECT 1{% endcall %}
{{ run_hooks(post_hooks, inside_transaction=true) }}
{% do apply_grants(dimension, config.get('grants'), should_revoke(existing, full_refresh_mode=false)) %}
{% do persist_docs(dimension, model) %}
{% do adapter.commit() %}
{{ run_hooks(post_hooks, inside_transaction=false) }}

{{ return({'relations': [dimension]}) }}

{% endmaterialization %}
