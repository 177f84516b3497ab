"""The words of headings, in English, Spanish, Portuguese and French, without their accents."""

from functools import cache


@cache
def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


SEASONS = vocabulary("season temporada saison")
TIME_PARTS = {
    "year": vocabulary("year yr ano anio annee jahr") | SEASONS,
    "week": vocabulary("week wk semana sem semaine se woche kw"),
    "month": vocabulary("month mon mes mois monat"),
    "day": vocabulary("day dia jour"),
    "date": vocabulary("date fecha data dt datum ds period periodo periode pe time timestamp"),
}
START = vocabulary("start starting begin beginning commencing from inicio ini desde debut")
END = vocabulary("end ending ended last to fin fim final hasta")
ONSET = vocabulary("onset symptom symptoms sintomas sin symptomes")
MMWR = vocabulary("mmwr cdc epidemiologica")
VERSIONS = vocabulary("asof asofdate dataasof vintage version issue issuedate releasedate")

UNCONFIRMED = vocabulary(
    "suspected suspect suspects probable probables presumed sospechosos suspeitos provaveis"
)
COUNTS = {
    "deaths": vocabulary(
        "deaths death deceased died dead killed fatalities muertes muertos defunciones "
        "muerte defuncion fallecido fallecidos obitos mortes deces morts dcd dths "
        "decesos"
    ),
    "recovered": vocabulary("recovered recoveries recuperados gueris guerisons"),
    "admissions": vocabulary(
        "admissions admitted hospitalizations hospitalisations hospitalized "
        "hospitalised hospitalizaciones hospitalizados ingresos internacoes"
    ),
    "cases": UNCONFIRMED
    | vocabulary(
        "cases case casos cas falle confirmed confirmados confirmes infections infected positive "
        "positives positivos positifs notifications notificaciones notificacoes notificados "
        "detections"
    ),
}
PAIRED = {
    "Cases": vocabulary("c s morbidity morbidite morbilidad morbidade"),
    "Deaths": vocabulary("d m dc def ob fatal expired mortality mortalite mortalidad mortalidade"),
}
"""Words that mean cases and deaths only beside the other."""
SOME_CASES = UNCONFIRMED | vocabulary("imported importados importes severe graves icu travel")
"""Words by which a count is only a part of the cases."""
GENERIC = vocabulary(
    "value values valor valeur count counts n y number freq frequency cantidad nb conteo "
    "recuento contagem quantidade qtd effectif inc observation observed"
)
FILLER = vocabulary(
    "of de del da do du d the in por pour number no num numero nombre nb n count total totales "
    "reported disease sum"
)
CUMULATIVE = vocabulary(
    "cumulative cum cumul cumule cumules accumulated acumulado acumulados acumuladas acum accum ytd"
)
INCIDENT = vocabulary(
    "new daily weekly monthly incident nuevos nuevas novos novas diarios nouveaux quotidiens "
    "increase thisperiod"
)
RATES = vocabulary("rate rates percent percentage pct % per tasa taxa taux 100 100000")
PERCENT = vocabulary(
    "percent percentage pct % porcentaje porcentual porciento pourcentage pourcent percentual "
    "porcentagem percentagem"
)
SHARES = PERCENT | vocabulary(
    "proportion proportions prop share fraction proporcion proporcao fraccion fracao positivity "
    "positividad positividade positivite tpr"
)
INCIDENCE = vocabulary("incidence incidencia")
DERIVED = (
    RATES
    | SHARES
    | INCIDENCE
    | vocabulary(
        "cfr ratio letalidad letalidade letalite low lower up upper high ci est estimated min max "
        "mean avg average median moving smoothed rolling 1000 change active previous prior "
        "expected threshold baseline umbral seuil anterior"
    )
)
OVERLAPPING = vocabulary("rolling smoothed moving active previous")
"""Words by which one case is in the values of several periods."""
RATE_FILLER = vocabulary("attack ataque k million population pop day days fatality mortality hab")
POPULATION = vocabulary("population pop poblacion populacao habitantes habitants inhabitants")
TESTS = vocabulary("tests test tested specimens spec done examined samples pruebas testes muestras")
ACCUMULATING = vocabulary(
    "rain rainfall precipitation precip preci prcp lluvia chuva pluie precipitacion precipitacao "
    "precipitations pluviometrie tests"
)
WEATHER = (ACCUMULATING - {"tests"}) | vocabulary(
    "temperature temp temperatura tmax tmin tavg tmean tempmin tempmed tempmax humidity rh humedad "
    "umidade humidite wind viento vento ndvi evi lai dew pressure sunshine"
)

SERVICES = vocabulary(
    "opd ipd outpatient outpatients inpatient inpatients referred referrals discharged patients "
    "consultations consultas attendance attendances visits providers beds negative negatives "
    "treated vaccinated doses contacts calls icu stock doctors swabs"
)
"""Other things that a health service counts: no places, and no rivals to a count of cases."""

DISEASES = vocabulary(
    "dengue malaria paludisme paludismo palu cholera colera influenza flu grippe gripe covid sars "
    "measles sarampion sarampo rougeole zika chikungunya ili sari ari ira irag srag eda rsv "
    "tuberculosis tuberculose tb typhoid tifoidea typhoide typhus diarrhoea diarrhea diarrhoeal "
    "diarrheal diarrea diarreia diarrhee dysentery awd afp mpox monkeypox ebola marburg lassa "
    "pertussis coqueluche tosferina hfmd mumps rubella rubeola rubeole polio poliomyelite tetanus "
    "tetanos diphtheria difteria diphterie rabies rabia raiva plague peste anthrax chickenpox "
    "varicella varicela varicelle pneumonia neumonia pneumonie fever fiebre febre fievre hiv vih "
    "aids syphilis sifilis gonorrhoea gonorrhea chlamydia leprosy lepra scabies trachoma chagas "
    "oropouche salmonella shigella campylobacter listeria legionella lyme meningite hepatite "
    "meningococcal leptospirose virus norovirus rotavirus adenovirus enterovirus jaundice "
    "dhf dss denv cholerae falciparum vivax"
)
DISEASE_ENDINGS = ("itis", "osis", "iasis", "virus")
CATEGORIES = vocabulary(
    "disease diseases illness condition pathogen diagnosis diagnostico diagnostic enfermedad "
    "evento eve doenca agravo maladie pathologie syndrome organism topic icd target variable "
    "measure metric indicator indicador indicateur dataelement dx"
)
VAGUE_CATEGORIES = vocabulary("target variable measure metric indicator condition data")
OTHER_CONDITIONS = vocabulary(
    "underlying comorbidity chronic previous prior medical discharge source secondary other "
    "differential severity method form stage otra otras otro base cronica previa secundario "
    "diferencial asociada gravedad metodo forma outra outras associada autre autres associee "
    "chronique secondaire gravite methode forme sample specimen stool"
)
OF_A_DIAGNOSIS = vocabulary(
    "name nombre nome nom desc description code codigo type tipo final finale main primary "
    "principal provisional initial inicial clinical clinique clinico admission ingreso egreso "
    "suspected suspectee sospecha suspeita confirmed notified notifiable notificado notificada "
    "notifiee under surveillance infectious communicable health event case patient working"
)
"""What a heading may add to `disease` and still be about the case's own."""
STAFF = vocabulary(
    "officer investigator responsable responsavel head chef charge contact leader nurse doctor "
    "physician supervisor coordinator manager focal"
)

COUNTRIES = vocabulary("country countries pais pays nation")
FACILITIES = vocabulary(
    "facility hospital clinic centre center dispensary site establecimiento estabelecimento "
    "unidade structure fosa cnes"
)
WARDS = vocabulary(
    "paediatric paediatrics pediatrics pediatrie pediatria maternity maternite maternidad "
    "maternidade isolation"
)
LEVELS = (
    vocabulary("continent") | COUNTRIES,
    vocabulary("region regions regiao subregion"),
    vocabulary(
        "state states province governorate prefecture territory estado uf provincia departamento "
        "department departement entidad etat wilaya dep depto dpto prov division"
    ),
    vocabulary(
        "district county zs distrito lga zone microregion microrregiao mesoregion mesorregiao"
    ),
    vocabulary(
        "city town township municipality municipio municip mun mn ciudad cidade comuna canton "
        "ville commune subcounty subdistrict ubigeo borough"
    ),
    vocabulary(
        "neighbourhood neighborhood suburb village parish ward barangay locality localidad "
        "localidade localite bairro barrio quartier"
    ),
    FACILITIES,
)
"""Words for places from the widest, as most countries use them."""
PLACES = vocabulary(
    "location loc place area areas jurisdiction entity geo geography orgunit ou adm admin lugar "
    "ubicacion local zona lieu aire residence residencia"
).union(*LEVELS)
PLACE_CODES = vocabulary("fips pcode ibge insee geocode abbreviation ubigeo nuts psgc divipola")
SIDES = {
    "residence": vocabulary("residence resident home res resi residencia domicile"),
    "occurrence": vocabulary("occurrence ocurrencia ocorrencia ocor procedencia"),
    "report": vocabulary(
        "reporting notification notifying notif not notificacion notificacao asig"
    ),
}
"""Which of a person's places a column holds."""
ELSEWHERE = vocabulary(
    "birth nacimiento nascimento naissance infection inf infeccao exposure travel visited work "
    "referral referred referencia destination origin specimen sample swab body rash bite injection "
    "lesion anatomical"
)
COORDINATES = vocabulary("lat latitude long lon lng longitude latitud longitud")
IDENTIFIERS = (
    COORDINATES
    | PLACE_CODES - {"abbreviation", "ubigeo"}
    | vocabulary(
        "id uid uuid code codigo cod iso index idx serial zip postcode consecutive consecutivo "
        "folio epid mrn"
    )
)
NUMBERING = vocabulary("no num nr number numero n nu stt lp")
NAMES = vocabulary("name nombre nome nom nm desc denominazione")

AGES = vocabulary("age ages agegroup edad idade etaria etario")
SEXES = vocabulary("sex gender sexo sexe genero")
STRATA = (AGES | SEXES) | vocabulary(
    "race ethnicity raca serotype serotipo sorotipo subtype categoryoptioncombo "
    "attributeoptioncombo"
)
OUTBREAKS = vocabulary("outbreak outbreaks brote brotes surto surtos foyer flambee")
SURVIVED = vocabulary("alive survived vivo vivos vivant vivants")
OUTCOMES = vocabulary("outcome evolucao evolucion condicion egreso desenlace issue evolution")
PERSONS = ONSET | vocabulary(
    "patient paciente birth dob nacimiento nascimento naissance outcome occupation evolucao"
)
ATTRIBUTES = vocabulary(
    "pregnant pregnancy gestante embarazo vaccinated vaccination vaccine vacuna vacina immunised "
    "hosp hospitalizado icu severity severe imported travel travelled fever cough rash vomiting "
    "headache chills dehydration diabetes smoker nationality religion education employed "
    "residency hcw worker isolated isolation treatment treated alive survived weight height urban "
    "rural setting exposure transmission cluster household doses dose symptomatic asymptomatic "
    "taken collected hospitalise fiebre febre fievre cefalea cefaleia cephalees vomitos tos toux"
)
"""What forms commonly ask about a case, none of which makes it any less of one."""
PRIVATE = vocabulary(
    "address street direccion endereco logradouro adresse phone telephone tel mobile telefono "
    "telefone email surname firstname lastname forename apellido apellidos sobrenome prenom "
    "mother father guardian caregiver clinician"
)
REMARKS = vocabulary(
    "obs history informant note notes comment comments remark remarks observaciones observacao "
    "commentaire annotations observations observacoes"
)
CLASSIFICATIONS = vocabulary(
    "classification class classi clasificacion clasif classificacao classement status estatus "
    "statut conclusion situacao definition ajuste"
)
RESULTS = vocabulary(
    "result results resultado resul resultat microscopy smear xpert elisa pcr rdt mrdt tdr igm ns "
    "culture lab test"
)
SAMPLES = vocabulary("sample samples specimen muestra amostra echantillon prelevement")
VERDICTS = (CLASSIFICATIONS | RESULTS) - vocabulary("lab test")
YES = vocabulary("true t yes y 1 si sí sim oui")
TICKS = YES | vocabulary("✓ ✔ √ ☑")
NO = vocabulary("false f no n 0 non nao")
STRUCK = vocabulary(
    "deleted discarded descartado duplicate duplicado void voided removed cancelled excluded "
    "descarte"
)
STRUCK_BY_ZERO = vocabulary("recstatus")
"""Epi Info keeps its deleted records."""
OTHER_STATUSES = vocabulary(
    "hiv vih pregnancy rh rhesus gram vaccination vaccine immunisation immunization marital "
    "vital health patient age epi risk hospital death nutritional employment outcome "
    "water food contact referral claim payment tourniquet alert vaccinal vacunal exit"
)
"""Words by which a status or a result does not say whether a record is a case."""
KINDS = vocabulary(
    "type tipo tip level resolution category description size source unit units flag variant group"
)

TOTALS = vocabulary(
    "total totals totales totaux totais grandtotal all todos todas tous toutes overall national "
    "nacional nationwide sum both bothsexes allages ambos ensemble world global statewide"
)
MISSING = vocabulary(
    r"na n/a n.a. nan null none nd n.d. s/d x - -- – — . .. ... * ** ? #n/a missing unknown "
    r"suppressed nr <na> \n"
)
