<?xml version="1.0" encoding="UTF-8"?>
<!-- An invented label for an invented drug. -->
<document xmlns="urn:hl7-org:v3">
  <code code="34391-3"/>
  <title>FICTIVEX (imaginapril) tablets, an invented drug</title>
  <effectiveTime value="20260302"/>
  <versionNumber value="3"/>
  <component><structuredBody>
    <component><section>
      <code code="48780-1"/>
      <subject><manufacturedProduct>
        <manufacturedProduct>
          <name>Fictivex</name>
          <ingredient classCode="ACTIB"><ingredientSubstance><name>IMAGINAPRIL HYDROCHLORIDE</name></ingredientSubstance></ingredient>
        </manufacturedProduct>
        <consumedIn><substanceAdministration><routeCode displayName="ORAL"/></substanceAdministration></consumedIn>
      </manufacturedProduct></subject>
    </section></component>
    <component><section>
      <code code="34067-9"/>
      <title>1 INDICATIONS AND USAGE</title>
      <text><paragraph>FICTIVEX is indicated for the treatment of hypertension in adults.</paragraph></text>
    </section></component>
    <component><section>
      <code code="43685-7"/>
      <title>5 WARNINGS AND PRECAUTIONS</title>
      <text>
        <paragraph>Angioedema of the face and lips has occurred. Stop FICTIVEX at once if it does.</paragraph>
        <paragraph>Elevations of liver enzymes were seen in 2% of treated patients. Test them before treatment.</paragraph>
      </text>
    </section></component>
    <component><section>
      <code code="34084-4"/>
      <title>6 ADVERSE REACTIONS</title>
      <text>
        <paragraph>These reactions were more frequent with FICTIVEX than with placebo.</paragraph>
        <table>
          <tr><th>Reaction</th><th>FICTIVEX</th><th>Placebo</th></tr>
          <tr><td>Cough</td><td>9%</td><td>2%</td></tr>
          <tr><td>Dizziness</td><td>7%</td><td>3%</td></tr>
          <tr><td>Somnolence</td><td>4%</td><td>1%</td></tr>
          <tr><td>Myalgia</td><td>3%</td><td>1%</td></tr>
          <tr><td>Vomiting</td><td>2%</td><td>1%</td></tr>
          <tr><td>Weight decreased</td><td>2%</td><td>0%</td></tr>
        </table>
      </text>
    </section></component>
    <component><section>
      <code code="43680-8"/>
      <title>13 NONCLINICAL TOXICOLOGY</title>
      <text><paragraph>Alopecia was seen in rats given 40 times the human dose.</paragraph></text>
    </section></component>
  </structuredBody></component>
</document>
