{# One ICSR in a batch. What is not known has a null flavor, so a gateway refuses a draft that nobody completed. #}
{% set ICH, MEDDRA = "2.16.840.1.113883.3.989.2.1", "2.16.840.1.113883.6.163" %}
{% set evidence, patient, reaction_id = case.source.evidence, case.patient, new_id() %}
{% macro coded(code, list, name) %}<code code="{{ code }}" codeSystem="{{ ICH }}.1.{{ list }}" displayName="{{ name }}"/>{% endmacro %}
{% macro party(role, type, root, element) %}<{{ role }} typeCode="{{ type }}"><device classCode="DEV" determinerCode="INSTANCE"><id root="{{ ICH }}.3.{{ root }}" nullFlavor="NI"/></device></{{ role }}> <!-- {{ element }} -->{% endmacro %}
<?xml version="1.0" encoding="UTF-8"?>
<!-- DRAFT, not for submission. The sender's comments (H.4) list what a person must still fill in. -->
<MCCI_IN200100UV01 xmlns="urn:hl7-org:v3" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" ITSVersion="XML_1.0">
  <id root="{{ ICH }}.3.22" extension="{{ new_id() }}"/>
  <creationTime value="{{ now }}"/>
  <responseModeCode code="D"/>
  <interactionId root="2.16.840.1.113883.1.6" extension="MCCI_IN200100UV01"/>
  <name code="1" codeSystem="{{ ICH }}.1.1" displayName="ichicsr"/>
  <PORR_IN049016UV>
    <id root="{{ ICH }}.3.1" nullFlavor="NI"/> <!-- N.2.r.1 -->
    <creationTime value="{{ now }}"/>
    <interactionId root="2.16.840.1.113883.1.6" extension="PORR_IN049016UV"/>
    <processingCode code="P"/>
    <processingModeCode code="T"/>
    <acceptAckCode code="AL"/>
    {{ party("receiver", "RCV", 12, "N.2.r.3") }}
    {{ party("sender", "SND", 11, "N.2.r.2") }}
    <controlActProcess classCode="CACT" moodCode="EVN">
      <code code="PORR_TE049016UV" codeSystem="2.16.840.1.113883.1.18"/>
      <effectiveTime value="{{ now }}"/> <!-- C.1.2 -->
      <subject typeCode="SUBJ">
        <investigationEvent classCode="INVSTG" moodCode="EVN">
          <id root="{{ ICH }}.3.1" nullFlavor="NI"/> <!-- C.1.1 -->
          <id root="{{ ICH }}.3.2" nullFlavor="NI"/> <!-- C.1.8.1 -->
          <code code="PAT_ADV_EVNT" codeSystem="2.16.840.1.113883.5.4"/>
          <text>Source: {{ reference[:2000] }}&#10;&#10;{{ case.source.account | truncate(97000) }}</text> <!-- H.1 -->
          <statusCode code="active"/>
          <effectiveTime><low nullFlavor="NI"/></effectiveTime> <!-- C.1.4 -->
          <availabilityTime nullFlavor="NI"/> <!-- C.1.5 -->
          {% if published %}
          <reference typeCode="REFR">
            <document classCode="DOC" moodCode="EVN">
              {{ coded(2, 27, "literatureReference") }}
              <bibliographicDesignationText>{{ reference | truncate(500, leeway=0) }}</bibliographicDesignationText> <!-- C.4.r.1 -->
            </document>
          </reference>
          {% endif %}
          <component typeCode="COMP">
            <adverseEventAssessment classCode="INVSTG" moodCode="EVN">
              <subject1 typeCode="SBJ">
                <primaryRole classCode="INVSBJ">
                  <player1 classCode="PSN" determinerCode="INSTANCE">
                    <name nullFlavor="UNK"/> <!-- D.1 -->
                    {% if patient.sex %}
                    <administrativeGenderCode code="{{ 1 if patient.sex == 'male' else 2 }}" codeSystem="1.0.5218"/> <!-- D.5 -->
                    {% endif %}
                  </player1>
                  {% if patient.age %}
                  <subjectOf2 typeCode="SBJ">
                    <observation classCode="OBS" moodCode="EVN">
                      {{ coded(3, 19, "age") }}
                      <value xsi:type="PQ" value="{{ '%g' % patient.age.number }}" unit="{{ ucum[patient.age.unit] }}"/> <!-- D.2.2 -->
                    </observation>
                  </subjectOf2>
                  {% endif %}
                  <subjectOf2 typeCode="SBJ">
                    <observation classCode="OBS" moodCode="EVN">
                      <id root="{{ reaction_id }}"/>
                      {{ coded(29, 19, "reaction") }}
                      <value xsi:type="CE" codeSystem="{{ MEDDRA }}"{% if draft.meddra %} code="{{ draft.meddra.code }}"{% else %} nullFlavor="NI"{% endif %}> <!-- E.i.2.1 -->
                        <originalText language="eng">{{ evidence.passage[evidence.start:evidence.end][:250] }}</originalText> <!-- E.i.1.1 -->
                      </value>
                      {% for code, name in ((34, "resultsInDeath"), (21, "isLifeThreatening"), (33, "requiresInpatientHospitalization"), (35, "resultsInPersistentOrSignificantDisability"), (12, "congenitalAnomalyBirthDefect"), (26, "otherMedicallyImportantCondition")) %}
                      <outboundRelationship2 typeCode="PERT">
                        <observation classCode="OBS" moodCode="EVN">
                          {{ coded(code, 19, name) }}
                          <value xsi:type="BL" nullFlavor="NI"/> <!-- E.i.3.2 -->
                        </observation>
                      </outboundRelationship2>
                      {% endfor %}
                      <outboundRelationship2 typeCode="PERT">
                        <observation classCode="OBS" moodCode="EVN">
                          {{ coded(27, 19, "outcome") }}
                          <value xsi:type="CE" code="0" codeSystem="{{ ICH }}.1.11" displayName="unknown"/> <!-- E.i.7 -->
                        </observation>
                      </outboundRelationship2>
                    </observation>
                  </subjectOf2>
                  <subjectOf2 typeCode="SBJ">
                    <organizer classCode="CATEGORY" moodCode="EVN">
                      {{ coded(4, 20, "drugInformation") }}
                      {% for id, product, ingredients in suspects %}
                      <component typeCode="COMP">
                        <substanceAdministration classCode="SBADM" moodCode="EVN">
                          <id root="{{ id }}"/>
                          <consumable typeCode="CSM">
                            <instanceOfKind classCode="INST">
                              <kindOfProduct classCode="MMAT" determinerCode="KIND">
                                <name>{{ product[:250] }}</name> <!-- G.k.2.2 -->
                                {% for ingredient in ingredients %}
                                <ingredient classCode="ACTI">
                                  <ingredientSubstance classCode="MMAT" determinerCode="KIND"><name>{{ ingredient }}</name></ingredientSubstance>
                                </ingredient>
                                {% endfor %}
                              </kindOfProduct>
                            </instanceOfKind>
                          </consumable>
                          {% if loop.first %}
                          {% if draft.time_to_onset %}
                          <outboundRelationship1 typeCode="SAS">
                            <pauseQuantity value="{{ draft.time_to_onset[0] }}" unit="{{ draft.time_to_onset[1] }}"/> <!-- G.k.9.i.3.1 -->
                            <actReference classCode="OBS" moodCode="EVN"><id root="{{ reaction_id }}"/></actReference>
                          </outboundRelationship1>
                          {% endif %}
                          {% if case.dose %}
                          <outboundRelationship2 typeCode="COMP">
                            <substanceAdministration classCode="SBADM" moodCode="EVN">
                              <text>{{ case.dose }}</text> <!-- G.k.4.r.8 -->
                            </substanceAdministration>
                          </outboundRelationship2>
                          {% endif %}
                          {% if case.rechallenge %}
                          <outboundRelationship2 typeCode="PERT">
                            <observation classCode="OBS" moodCode="EVN">
                              {{ coded(31, 19, "recurranceOfReaction") }}
                              <value xsi:type="CE" code="1" codeSystem="{{ ICH }}.1.16"/> <!-- G.k.9.i.4: it recurred -->
                              <outboundRelationship1 typeCode="REFR">
                                <actReference classCode="OBS" moodCode="EVN"><id root="{{ reaction_id }}"/></actReference>
                              </outboundRelationship1>
                            </observation>
                          </outboundRelationship2>
                          {% endif %}
                          {% if case.source.indication %}
                          <inboundRelationship typeCode="RSON">
                            <observation classCode="OBS" moodCode="EVN">
                              {{ coded(19, 19, "indication") }}
                              <value xsi:type="CE" codeSystem="{{ MEDDRA }}" nullFlavor="NI">
                                <originalText>{{ case.source.indication[:250] }}</originalText> <!-- G.k.7.r.1 -->
                              </value>
                              <performer typeCode="PRF">
                                <assignedEntity classCode="ASSIGNED">{{ coded(3, 21, "sourceReporter") }}</assignedEntity>
                              </performer>
                            </observation>
                          </inboundRelationship>
                          {% endif %}
                          {% if case.dechallenge %}
                          <inboundRelationship typeCode="CAUS">
                            <act classCode="ACT" moodCode="EVN">{{ coded(1, 15, "Drug withdrawn") }}</act> <!-- G.k.8 -->
                          </inboundRelationship>
                          {% endif %}
                          {% endif %}
                        </substanceAdministration>
                      </component>
                      {% endfor %}
                    </organizer>
                  </subjectOf2>
                </primaryRole>
              </subject1>
              {% for id, _, _ in suspects %}
              <component typeCode="COMP">
                <causalityAssessment classCode="OBS" moodCode="EVN">
                  {{ coded(20, 19, "interventionCharacterization") }}
                  <value xsi:type="CE" code="1" codeSystem="{{ ICH }}.1.13" displayName="Suspect"/> <!-- G.k.1 -->
                  <subject2 typeCode="SUBJ">
                    <productUseReference classCode="SBADM" moodCode="EVN"><id root="{{ id }}"/></productUseReference>
                  </subject2>
                </causalityAssessment>
              </component>
              {% endfor %}
              <component1 typeCode="COMP">
                <observationEvent classCode="OBS" moodCode="EVN">
                  {{ coded(10, 19, "comment") }}
                  <!-- H.4 -->
                  <value xsi:type="ED">DRAFT. A program read this case of {{ draft.effect }} from the narrative. Still to fill in:
{% for gap in draft.gaps %}
{{ gap }}
{% endfor %}
</value>
                  <author typeCode="AUT"><assignedEntity classCode="ASSIGNED">{{ coded(1, 21, "sender") }}</assignedEntity></author>
                </observationEvent>
              </component1>
            </adverseEventAssessment>
          </component>
          <component typeCode="COMP">
            <observationEvent classCode="OBS" moodCode="EVN">
              {{ coded(1, 19, "additionalDocumentsAvailable") }}
              <value xsi:type="BL" value="false"/> <!-- C.1.6.1 -->
            </observationEvent>
          </component>
          <component typeCode="COMP">
            <observationEvent classCode="OBS" moodCode="EVN">
              {{ coded(23, 19, "localCriteriaForExpedited") }}
              <value xsi:type="BL" nullFlavor="NI"/> <!-- C.1.7 -->
            </observationEvent>
          </component>
          <outboundRelationship typeCode="SPRT">
            <relatedInvestigation classCode="INVSTG" moodCode="EVN">
              {{ coded(1, 22, "initialReport") }}
              <subjectOf2 typeCode="SUBJ">
                <controlActEvent classCode="CACT" moodCode="EVN">
                  <author typeCode="AUT"><assignedEntity classCode="ASSIGNED">{{ coded(2, 3, "other") }}</assignedEntity></author> <!-- C.1.8.2 -->
                </controlActEvent>
              </subjectOf2>
            </relatedInvestigation>
          </outboundRelationship>
          <outboundRelationship typeCode="SPRT">
            <priorityNumber value="1"/>
            <relatedInvestigation classCode="INVSTG" moodCode="EVN">
              {{ coded(2, 22, "sourceReport") }}
              <subjectOf2 typeCode="SUBJ">
                <controlActEvent classCode="CACT" moodCode="EVN">
                  <author typeCode="AUT">
                    <assignedEntity classCode="ASSIGNED">
                      <assignedPerson classCode="PSN" determinerCode="INSTANCE">
                        <name nullFlavor="UNK"/> <!-- C.2.r.1 -->
                        <asQualifiedEntity classCode="QUAL">
                          {% if draft.consumer %}{{ coded(5, 6, "Consumer or other non health professional") }}{% else %}<code nullFlavor="UNK"/>{% endif %} <!-- C.2.r.4 -->
                        </asQualifiedEntity>
                      </assignedPerson>
                    </assignedEntity>
                  </author>
                </controlActEvent>
              </subjectOf2>
            </relatedInvestigation>
          </outboundRelationship>
          <subjectOf1 typeCode="SUBJ">
            <controlActEvent classCode="CACT" moodCode="EVN">
              <author typeCode="AUT"><assignedEntity classCode="ASSIGNED"><code nullFlavor="NI"/></assignedEntity></author> <!-- C.3 -->
            </controlActEvent>
          </subjectOf1>
          <subjectOf2 typeCode="SUBJ">
            <investigationCharacteristic classCode="OBS" moodCode="EVN">
              {{ coded(1, 23, "ichReportType") }}
              <value xsi:type="CE" code="1" codeSystem="{{ ICH }}.1.2" displayName="Spontaneous report"/> <!-- C.1.3 -->
            </investigationCharacteristic>
          </subjectOf2>
          <subjectOf2 typeCode="SUBJ">
            <investigationCharacteristic classCode="OBS" moodCode="EVN">
              {{ coded(2, 23, "otherCaseIds") }}
              <value xsi:type="BL" nullFlavor="NI"/> <!-- C.1.9.1 -->
            </investigationCharacteristic>
          </subjectOf2>
        </investigationEvent>
      </subject>
    </controlActProcess>
  </PORR_IN049016UV>
  {{ party("receiver", "RCV", 14, "N.1.4") }}
  {{ party("sender", "SND", 13, "N.1.3") }}
</MCCI_IN200100UV01>
