{{/* A pod template as the value of an operator's flag. The kubelet would expand $(NAME) there, and turn $$ into $. */}}
{{- define "gpu-inventory.podFlag" -}}
{{ toJson . | replace "$" "\\u0024" }}
{{- end }}

{{/* The policy's variable that gpu-inventory.matchesTemplate needs: the fields that the API server fills in. */}}
{{- define "gpu-inventory.defaultedFields" -}}
- name: defaulted
  expression: >-
    ['apiVersion', 'defaultMode', 'dnsPolicy', 'expirationSeconds', 'failureThreshold', 'imagePullPolicy', 'path',
     'periodSeconds', 'protocol', 'scheme', 'schedulerName', 'service', 'successThreshold', 'terminationGracePeriodSeconds',
     'terminationMessagePolicy', 'timeoutSeconds', 'type']
{{- end }}

{{/*
CEL which holds that an object is what a template says. Takes the object's CEL path, the template, and the fields that the
operator may set at its top. Beside the template's fields, the object may have only those that the API server fills in.
*/}}
{{- define "gpu-inventory.matchesTemplate" -}}
{{- $path := index . 0 }}
{{- $template := index . 1 }}
{{- if kindIs "map" $template }}
{{- /* Amounts give no privilege, and the API server rewrites them. */}}
{{- $free := concat (index . 2) (list "resources" "sizeLimit" "divisor") }}
{{- $fields := list }}
{{- range $field, $value := $template }}
{{- if not (or (has $field $free) (kindIs "invalid" $value)) }}
{{- $fields = append $fields $field }}
{{- end }}
{{- end -}}
{{ $path }}.all(field, field in {{ toJson (concat $fields $free) }} || field in variables.defaulted ||
{{- print " " }}(field == 'securityContext' && size({{ $path }}[field]) == 0) ||
{{- print " " }}(field == 'terminationMessagePath' && {{ $path }}[field] == '/dev/termination-log')
{{- with $template.serviceAccountName }} || field == 'serviceAccount'{{ end }})
{{- range $field := $fields }}
{{- $value := index $template $field }}
{{- $matches := include "gpu-inventory.matchesTemplate" (list (printf "%s[%s]" $path (toJson $field)) $value list) }}
{{- /* The API server drops most empty values. A false or a 0 that it keeps can restrict, so it must not go missing. */}}
{{- if or $value (has $field (list "automountServiceAccountToken" "allowPrivilegeEscalation" "hostUsers")) }} && {{ toJson $field }} in {{ $path }} && {{ $matches }}
{{- else }} && (!({{ toJson $field }} in {{ $path }}) || {{ $matches }})
{{- end }}
{{- end }}
{{- else if kindIs "slice" $template -}}
size({{ $path }}) == {{ len $template }}
{{- range $index, $item := $template }} && {{ include "gpu-inventory.matchesTemplate" (list (printf "%s[%d]" $path $index) $item list) }}{{ end }}
{{- else -}}
{{ $path }} == {{ toJson $template }}
{{- end }}
{{- end }}
